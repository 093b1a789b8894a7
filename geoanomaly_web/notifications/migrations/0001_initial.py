import django.db.models.deletion
import django.utils.timezone
import geoanomaly_web.notifications.models
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Destination',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('target', models.CharField(max_length=2000)),
                ('secret', models.CharField(default=geoanomaly_web.notifications.models.new_secret, max_length=64)),
                ('wants_cases', models.BooleanField(default=True)),
                ('level', models.FloatField(default=0)),
                ('wants_digest', models.BooleanField(default=False)),
                ('wants_trouble', models.BooleanField(default=True)),
                ('digested', models.DateTimeField(default=django.utils.timezone.now)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='destinations', to='accounts.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.UUIDField(default=uuid.uuid4)),
                ('title', models.CharField(max_length=300)),
                ('message', models.JSONField(null=True)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('sent', 'Sent'), ('failed', 'Failed')], default='waiting', max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('error', models.TextField(blank=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('due', models.DateTimeField(default=django.utils.timezone.now)),
                ('destination', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='notifications.destination')),
            ],
            options={
                'indexes': [models.Index(fields=['state', 'due'], name='deliveries_due')],
            },
        ),
    ]
